"""What onplan keeps on disk: the ledger, approvals and plan files."""
