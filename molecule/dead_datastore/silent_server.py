"""Listen on loopback without ever answering, for as long as the file with the URL exists: silent_server.py FILE."""

import socket
import sys
import time
from pathlib import Path

announcement = Path(sys.argv[1])
with socket.create_server(("127.0.0.1", 0)) as server:
    announcement.write_text(f"https://127.0.0.1:{server.getsockname()[1]}")
    while announcement.exists():
        time.sleep(0.5)
