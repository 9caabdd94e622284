"""HTTP: headers, content codings, and the form in which requests are matched."""
