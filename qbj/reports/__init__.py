"""What the results of all games share: tables, text, plots and pages."""
