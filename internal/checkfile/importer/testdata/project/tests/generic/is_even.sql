{% test is_even(model, column_name) %}{% endtest %}
