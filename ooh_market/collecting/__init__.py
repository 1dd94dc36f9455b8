"""Getting paid: receipts and bank files, cards, opening balances, ageing, statements and reminders."""
