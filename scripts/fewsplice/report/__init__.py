"""What people read: the tables, the verdicts on the papers' claims, the figures and the page."""
