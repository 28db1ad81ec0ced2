"""The HTML pages: a run's report.html, and the index.html that lists an output folder's runs."""
