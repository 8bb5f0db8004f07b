"""An OpenAI-compatible model on loopback, which counts its calls and follows a script."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Api)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.works = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, request):
        """When it works, it does what the prompt and then the inbox tell it to, in the shell."""
        self.requests.append(request)
        results = [_text(m) for m in request["messages"] if m["role"] == "tool"]
        if not self.works or len(results) > 1:
            return {"role": "assistant", "content": "NO_REPLY"}, "stop"
        if results:
            inbox = json.loads(results[0])["output"] if results[0][0] == "{" else results[0]
            command = " && ".join(
                [re.search("run: (.* apply .*)", inbox)[1], inbox.splitlines()[-1]]
            )
        else:
            prompt = "\n".join(map(_text, request["messages"]))
            command = re.search("exactly as `(.*) COMMAND`", prompt)[1] + " inbox"
        [shell] = {"terminal", "exec"} & {tool["function"]["name"] for tool in request["tools"]}
        function = {"name": shell, "arguments": json.dumps({"command": command})}
        call = {"index": 0, "id": f"call{len(results)}", "type": "function", "function": function}
        return {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"


def _text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


class _Api(BaseHTTPRequestHandler):
    def do_POST(self):
        if self.path != "/v1/chat/completions":
            self.send_error(404)
            return
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message, reason = self.server.reply(request)
        key, streaming = "delta" if request.get("stream") else "message", request.get("stream")
        choice = {"index": 0, key: message, "finish_reason": reason}
        body = json.dumps({"id": "x", "created": 0, "model": "fake", "choices": [choice]})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streaming else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if streaming else body).encode())

    def log_message(self, *_):
        pass
