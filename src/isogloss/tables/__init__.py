"""Any file to and from a table, knowing nothing of posts. Start at `read` or `write`.

`read` unpacks a file and hands it to its format: `delimited`, `json`, `workbook`, `parquet` or `gis`.
`table` has what the formats share: the header, the check of each row, and cells as text.
"""
