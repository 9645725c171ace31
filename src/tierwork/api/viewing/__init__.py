"""What the viewer shows, as plain values. The server in `tierwork.web` only carries them."""
