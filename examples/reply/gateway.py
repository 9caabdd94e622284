"""A small gateway that posts signed messages to a URL. It stands where your real channel would."""

import hashlib
import hmac
import json
import os
import sys
import time
import urllib.request
import uuid

MESSAGES = [
    ("12025550143@s.whatsapp.net", "Is the shop open?"),
    ("447700900123@s.whatsapp.net", "Call me on +44 7700 900123"),
    ("204871930552617@lid", "Where is my order?"),
    ("118203947561023@lid", "Thanks"),
]

for sender, text in MESSAGES:
    body = json.dumps({"id": uuid.uuid4().hex, "from": sender, "at": int(time.time()), "text": text}).encode()
    signature = hmac.new(os.urandom(16), body, hashlib.sha256).hexdigest()
    headers = {"Content-Type": "application/json", "X-Hub-Signature-256": f"sha256={signature}"}
    urllib.request.urlopen(urllib.request.Request(sys.argv[1], body, headers)).close()
