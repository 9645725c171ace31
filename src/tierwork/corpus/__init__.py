"""From folders to recordings: layouts, finding and pairing files, overlays and roles."""
