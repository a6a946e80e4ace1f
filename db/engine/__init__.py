"""Connections, transactions and bulk statements."""
