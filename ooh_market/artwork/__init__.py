"""The artwork of contracts: upload, approval and deadlines."""
