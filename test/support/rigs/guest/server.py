"""The guest API of an OSWorld VM, on loopback and this display. Usage: server.py TALLY_URL PYTHON

POST /fault {"next": ...} spoils the next /execute: "drop" loses its answer, "broken" takes pyautogui away.
GET /requests lists the commands and set-up calls so far.
"""
import email
import io
import json
import os
import signal
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import ImageGrab

from tree import tree

TALLY, PYTHON = sys.argv[1:]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
one_thread = ThreadPoolExecutor(1)
requests, faults, recorders = [], [], []
VIDEO = os.path.expanduser("~/guest.mp4")


def execute(body, fault):
    command = body["command"]
    if command[0] == "python":
        command = [PYTHON, "-B", *(["-I", "-S"] if fault == "broken" else []), *command[1:]]
    own = {"PYTHONPATH": os.path.dirname(__file__)} if PYTHON == sys.executable else {}
    ran = subprocess.run(command, shell=body.get("shell"), capture_output=True, text=True, env={**os.environ, **own})
    direct.open(TALLY + "/gate")
    return {"status": "success", "output": ran.stdout, "error": ran.stderr, "returncode": ran.returncode}


class Guest(BaseHTTPRequestHandler):
    def answer(self, body, status=200):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        if self.path == "/platform":
            self.answer(b"Linux")
        elif self.path == "/screenshot":
            png = io.BytesIO()
            ImageGrab.grab(xdisplay="").save(png, "PNG", compress_level=1)
            self.answer(png.getvalue())
        elif self.path == "/accessibility":
            self.answer({"AT": one_thread.submit(tree).result()})
        elif self.path == "/requests":
            self.answer(requests)
        else:
            self.answer(b"Not Found", 404)

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = json.loads(raw) if self.headers.get("content-type") == "application/json" else None
        if self.path == "/execute" or self.path.startswith("/setup/"):
            requests.append({"path": self.path, "body": body})
        if self.path == "/fault":
            faults.append(body["next"])
            self.answer({})
        elif self.path == "/screen_size":
            self.answer(dict(zip(("width", "height"), ImageGrab.grab(xdisplay="").size)))
        elif self.path == "/execute":
            fault = faults.pop() if faults else None
            result = execute(body, fault)
            if fault != "drop":
                self.answer(result)
        elif self.path == "/setup/upload":
            form = email.message_from_bytes(f"content-type: {self.headers['content-type']}\r\n\r\n".encode() + raw)
            parts = {p.get_param("name", header="content-disposition"): p.get_payload(decode=True) for p in form.get_payload()}
            with open(os.path.expanduser(parts["file_path"].decode()), "wb") as file:
                file.write(parts["file_data"])
            self.answer(b"File Uploaded")
        elif self.path == "/setup/launch":
            subprocess.Popen(body["command"], shell=body["shell"])
            self.answer(b"launched successfully")
        elif self.path == "/start_recording" and not recorders:
            grab = f"-v error -y -probesize 32 -f x11grab -framerate 5 -i {os.environ['DISPLAY']} -preset ultrafast -progress -"
            recorders.append(subprocess.Popen(["ffmpeg", *grab.split(), "-tune", "zerolatency", VIDEO], stdout=subprocess.PIPE))
            recorders[0].stdout.readline()
            self.answer({"status": "success"})
        elif self.path == "/end_recording" and recorders:
            recorders[0].send_signal(signal.SIGINT)
            recorders.pop().communicate()
            with open(VIDEO, "rb") as file:
                self.answer(file.read())
        else:
            self.answer({"status": "error"}, 400 if self.path.endswith("_recording") else 404)

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Guest)
print(server.server_port, flush=True)
server.serve_forever()
