"""`mc --lsp` byte by byte: what no sound client would send, and each way of counting characters."""

import json
import os
import re
import subprocess
import unittest

from mc_case import MC, McCase


def framed(body):
    body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(number, method, params=None):
    return framed({"id": number, "method": method, "params": params})


def note(method, params=None):
    return framed({"method": method, "params": params})


def position(line, character):
    return {"line": line, "character": character}


START = request("start", "initialize", {"capabilities": {}})
END = request("end", "shutdown") + note("exit")


class Protocol(McCase):
    def setUp(self):
        super().setUp()
        self.document = {"uri": (self.folder / "main.m").as_uri()}

    def converse(self, *sent, status=0):
        """The answers by id, and the other messages in order."""
        run = subprocess.run([MC, "--lsp"], input=b"".join(sent), cwd=self.folder, capture_output=True, timeout=300)
        self.assertEqual((run.returncode, run.stderr), (status, b""))
        answers, others, rest = {}, [], run.stdout
        while rest:
            header = re.match(rb"Content-Length: (\d+)\r\n\r\n", rest)
            message = json.loads(rest[header.end() :][: int(header[1])])
            rest = rest[header.end() + int(header[1]) :]
            if message.get("id") is None:
                others.append(message)
            else:
                answers[message["id"]] = message["error"]["code"] if "error" in message else message["result"]
        return answers, others

    def opening(self, text):
        return note("textDocument/didOpen", {"textDocument": {**self.document, "version": 1, "text": text}})

    def changing(self, version, *changes):
        document = {**self.document, "version": version}
        return note("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def hover(self, number, place):
        return request(number, "textDocument/hover", {"textDocument": self.document, "position": place})

    def test_the_order_of_a_session(self):
        again = request(2, "initialize", {})
        late = request("end", "shutdown") + self.hover(4, position(0, 0)) + note("exit")
        answers, _ = self.converse(
            self.hover(1, position(0, 0)), START, again, request(3, "no/such"), note("$/x"), late
        )
        self.assertEqual([answers[number] for number in [1, 2, 3, 4, "end"]], [-32002, -32600, -32601, -32600, None])
        self.converse(START, note("exit"), status=1)
        self.converse(START, b"Content-Length: 99\r\n\r\n{", status=1)

    def test_malformed_messages_cost_only_themselves(self):
        deep = b"[" * 100_000 + b"]" * 100_000
        bodies = [b"", b"{", b"\xff\xfe", b'"\\ud800"', b"[]", b"7", b"{}", b'{"id": {}, "method": "shutdown"}']
        bodies += [b'{"method": 3}', deep, b'{"id": %s, "method": "x"}' % deep]
        headers = [b"junk\r\n\r\n", b"Content-Length: x\r\n\r\n{}", b"Content-Length: -1\r\n\r\n"]
        headers += [b"Content-Length: 99999999999999999999\r\n\r\n", b"Content-Length: 1\r\n\r\n{}"]
        answers, others = self.converse(
            START, self.opening("a ← 1"), *map(framed, bodies), *headers, self.hover(1, position(0, 0)), END
        )
        codes = [message["error"]["code"] for message in others if "error" in message]
        self.assertEqual(codes, [-32700] * 4 + [-32600] * 7 + [-32700])
        self.assertIn("a : scalar", answers[1]["contents"]["value"])

    def test_malformed_parameters_cost_only_themselves(self):
        methods = ["hover", "inlayHint", "codeAction", "definition", "references", "rename", "completion"]
        wrong = [
            None,
            3,
            [],
            {"textDocument": {"uri": 3}},
            {"textDocument": self.document, "position": "x", "range": 1},
        ]
        asked = [
            request(f"{method}{at}", f"textDocument/{method}", p) for method in methods for at, p in enumerate(wrong)
        ]
        told = [note(f"textDocument/{method}", p) for method in ["didOpen", "didChange", "didClose"] for p in wrong[:4]]
        start = request("start", "initialize", {"capabilities": 3, "rootUri": [], "workspaceFolders": None})
        far = [position(0, 10**30), position(10**12, 0), position(-1, -1)]
        answers, _ = self.converse(
            start, self.opening("a ← 1"), *asked, *told, *(self.hover(at, place) for at, place in enumerate(far)), END
        )
        self.assertEqual([answers[f"{method}{at}"] for method in methods for at in range(5)], [-32602] * len(asked))
        self.assertEqual([answers[at]["range"]["end"]["character"] for at in range(3)], [5, 5, 1])

    def test_positions_count_what_the_client_asks(self):
        line = "M̂ ← 1 ⋄ 𝑥 ← "
        for offered, codec, width in [
            (["utf-8", "utf-16"], "utf-8", 1),
            (["utf-7", "utf-32"], "utf-32-le", 4),
            ([], "utf-16-le", 2),
        ]:
            for mark in ["", "\ufeff"]:
                with self.subTest(offered=offered, mark=mark):
                    start = request(
                        "start", "initialize", {"capabilities": {"general": {"positionEncodings": offered}}}
                    )
                    begin, end = (len((mark + text).encode(codec)) // width for text in [line, line + "M̂"])
                    answers, _ = self.converse(
                        start, self.opening(mark + line + "M̂"), self.hover(1, position(0, begin)), END
                    )
                    self.assertEqual(answers["start"]["capabilities"]["positionEncoding"], codec.removesuffix("-le"))
                    self.assertEqual(answers[1]["range"], {"start": position(0, begin), "end": position(0, end)})

    def test_of_changes_that_come_together_the_last_is_checked(self):
        part = {"range": {"start": position(1, 5), "end": position(1, 6)}, "text": "oops"}
        changes = self.changing(2, {"text": "("}), self.changing(3, {"text": "a ← 1\r\n𝑥 ← a"}, part)
        _, [published] = self.converse(START, self.opening("a"), *changes, END)
        [found] = published["params"]["diagnostics"]
        self.assertEqual(published["params"]["version"], 3)
        self.assertEqual(found["range"], {"start": position(1, 5), "end": position(1, 9)})

    def test_closing_clears_the_diagnostics(self):
        self.document = {"uri": "untitled:Untitled-1"}
        closing = note("textDocument/didClose", {"textDocument": self.document})
        _, published = self.converse(START, self.opening("oops"), closing, END)
        found = [(message["params"]["uri"], len(message["params"]["diagnostics"])) for message in published]
        self.assertEqual(found, [("untitled:Untitled-1", 1), ("untitled:Untitled-1", 0)])

    def test_text_that_no_program_is(self):
        os.mkfifo(self.folder / "pipe.m")
        (self.folder / "latin.m").write_bytes(b"a \xe9 1")
        for text in ['use "pipe.m"', 'use "latin.m"', "a ← \0", "(" * 5000, "f x ← f x\nf 1"]:
            with self.subTest(text[:20]):
                answers, published = self.converse(START, self.opening(text), self.hover(1, position(0, 2)), END)
                self.assertNotIsInstance(answers[1], int)
                self.assertTrue(all(message["params"]["diagnostics"] for message in published) and published)

    def test_data_cannot_be_given(self):
        self.assertIn("--shape", self.mc("--lsp", "--in", "X=1", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
