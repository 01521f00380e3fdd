// Requests to the server. A failure is an Error whose message can be shown.

import { isChinese, say } from "./words.js";

export class Api {
  /** @param {string} base @param {string | null} token @param {string} lang */
  constructor(base, token, lang) {
    this.base = base;
    this.token = token;
    this.lang = lang;
  }

  /** @param {string} route @param {object} [body] @param {RequestInit} [options] @returns {Promise<any>} */
  async json(route, body, options) {
    const response = await this.#request(route, body, options);
    return response.status === 204 ? null : response.json();
  }

  /** @param {string} route @param {ArrayBuffer} body */
  upload(route, body) {
    return this.json(route, undefined, { method: "POST", body, headers: this.#headers("application/octet-stream") });
  }

  /** @param {string} route @param {object} body @param {AbortSignal} signal @returns {AsyncGenerator<any>} */
  async *lines(route, body, signal) {
    const response = await this.#request(route, body, { signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; reader; ) {
      const { done, value } = await reader.read().catch((error) => this.#lost(error));
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop() ?? "";
      yield* lines.filter(Boolean).map((line) => JSON.parse(line));
    }
  }

  /** @param {string} route @param {object} [body] @param {RequestInit} [options] */
  async #request(route, body, options) {
    const response = await fetch(`${this.base}/${route}`, {
      method: body ? "POST" : "GET",
      headers: this.#headers("application/json"),
      body: body && JSON.stringify(body),
      ...options,
    }).catch((error) => this.#lost(error));
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    const { status } = response;
    const message = status === 401 && this.token ? say(this.lang, "oldToken") : (problem.detail ?? `HTTP ${status}`);
    throw Object.assign(new Error(message), { status, lang: response.headers.get("Content-Language") });
  }

  /** @param {string} type */
  #headers(type) {
    const language = isChinese(this.lang) ? "zh" : "en";
    return {
      "Content-Type": type,
      "Atref-Lang": language,
      ...(this.token && { Authorization: `Bearer ${this.token}` }),
    };
  }

  /** @param {Error} error @returns {never} */
  #lost(error) {
    throw error.name === "AbortError" ? error : new Error(say(this.lang, "lost"));
  }
}

/** Runs one request at a time: a new one cancels the last, and only the newest may answer. */
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  /** @template T @param {(signal: AbortSignal) => Promise<T>} ask @param {(answer: T) => void} use @param {(error: Error) => void} fail */
  async run(ask, use, fail) {
    this.cancel();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    try {
      const answer = await ask(signal);
      if (!signal.aborted) use(answer);
    } catch (error) {
      if (!signal.aborted) fail(/** @type {Error} */ (error));
    }
  }
}
