"""Turning a claim into its receipts, finding them again, and telling the user about them."""
