"""Images to the series and maps that a cohort is made of."""
