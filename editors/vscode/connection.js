'use strict';

const {spawn} = require('child_process');

// JSON-RPC with a child process. With this, the extension needs no package, and installs by being copied.
exports.Connection = class {
  #child;
  #unread = Buffer.alloc(0);
  #waiting = new Map();
  #lastId = 0;
  #ending;

  // `handlers` has a function for each method that the server may call. `onEnd` is told why it ended.
  constructor([command, ...words], cwd, handlers, onEnd) {
    const end = (reason) => {
      if (this.#ending) return;
      this.#ending = new Error(reason);
      for (const {reject} of this.#waiting.values()) reject(this.#ending);
      onEnd(reason);
    };
    let complaints = '';
    this.#child = spawn(command, words, {cwd});
    this.#child.on('error', (error) => end(error.message));
    this.#child.on('close', (status, signal) => end(complaints.trim() || `it ended with ${signal ?? status}`));
    this.#child.stdin.on('error', () => {});  // `close` follows
    this.#child.stderr.on('data', (text) => (complaints += text));
    this.#child.stdout.on('data', (bytes) => {
      this.#unread = Buffer.concat([this.#unread, bytes]);
      for (let message; (message = this.#take());) this.#receive(message, handlers);
    });
  }

  notify(method, params) {
    this.#send({method, params});
  }

  request(method, params) {
    if (this.#ending) return Promise.reject(this.#ending);
    const id = ++this.#lastId;
    this.#send({id, method, params});
    return new Promise((resolve, reject) => this.#waiting.set(id, {resolve, reject}));
  }

  // The server ends when its input does.
  close() {
    this.#ending ??= new Error('the server was stopped');
    for (const {reject} of this.#waiting.values()) reject(this.#ending);
    this.#child.stdin.end();
  }

  #send(message) {
    if (this.#ending) return;
    const body = JSON.stringify({jsonrpc: '2.0', ...message});
    this.#child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  // The next message, if all of it has come.
  #take() {
    const header = /^Content-Length: (\d+)\r\n\r\n/.exec(this.#unread.toString('latin1', 0, 64));
    const end = header ? header[0].length + Number(header[1]) : Infinity;
    if (this.#unread.length < end) return undefined;
    const body = this.#unread.toString('utf8', header[0].length, end);
    this.#unread = this.#unread.subarray(end);
    return JSON.parse(body);
  }

  #receive({id, method, params, result, error}, handlers) {
    if (this.#ending) return;
    if (method) {
      handlers[method]?.(params);
      if (id !== undefined) this.#send({id, result: null});
      return;
    }
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error) waiting?.reject(new Error(error.message));
    else waiting?.resolve(result);
  }
};
