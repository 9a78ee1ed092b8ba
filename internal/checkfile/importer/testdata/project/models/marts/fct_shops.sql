{# {{ config(enabled=false) }} #}
{{ config(alias='shops') }}
select 1 as id
