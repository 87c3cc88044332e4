-- duckdb < lineitem.sql writes the two files beside this one. The rows are made up, and have TPC-H's types.
CREATE TABLE lineitem AS SELECT
    i AS l_orderkey,
    (1 + i * 7 % 50)::DECIMAL(15, 2) AS l_quantity,
    ((90000 + i * 104729 % 10400000) * 0.01)::DECIMAL(15, 2) AS l_extendedprice,
    (i % 11 * 0.01)::DECIMAL(15, 2) AS l_discount,
    (i * 5 % 9 * 0.01)::DECIMAL(15, 2) AS l_tax,
    ['R', 'N', 'A'][1 + i % 3] AS l_returnflag,
    ['O', 'F'][1 + i // 7 % 2] AS l_linestatus,
    DATE '1998-12-01' - (i * 13 % 1000)::INTEGER AS l_shipdate,
    'no comment' AS l_comment
FROM range(500) AS rows(i);

COPY lineitem TO 'lineitem.parquet';

COPY (
    SELECT l_returnflag AS flag, l_linestatus AS status,
        sum(l_quantity) AS sum_qty,
        sum(l_extendedprice) AS sum_base_price,
        sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
        sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
        printf('%.4f', avg(l_quantity)) AS avg_qty,
        printf('%.4f', avg(l_extendedprice)) AS avg_price,
        printf('%.6f', avg(l_discount)) AS avg_disc,
        count(*) AS count
    FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - 90 GROUP BY ALL ORDER BY ALL
) TO 'answer.txt' (FORMAT csv, DELIMITER ' ');
