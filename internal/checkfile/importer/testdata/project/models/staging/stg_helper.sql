{{ config(tags=['a'], materialized='ephemeral') }}
select 1 as id
