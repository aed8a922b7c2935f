"""Pure functions from results to Plotly figures, shared by the pages and the report."""
