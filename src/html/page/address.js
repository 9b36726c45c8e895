// Keeps the browser's address in step with what is shown, so that a copied link or a reload comes
// back to the same place. The address is a query after the "#", such as #file=2&frame=17.

// Browsers ignore or refuse history calls past about 100 in ten seconds, which a held arrow key
// reaches. Past this share of that, the address is written only when the reader pauses.
const WRITES_AT_ONCE = 50;
const WRITE_WINDOW_MS = 10_000;
const WRITE_PAUSE_MS = 250;

export class Address {
  #recentWrites = 0;
  #timer = 0;
  #wanted = location.hash;

  /** @param {(query: URLSearchParams) => void} onChange for a link, Back, or an edited address */
  constructor(onChange) {
    addEventListener("hashchange", () => {
      clearTimeout(this.#timer);
      this.#wanted = location.hash;
      onChange(this.query);
    });
  }

  get query() {
    return new URLSearchParams(location.hash.slice(1));
  }

  /** @param {URLSearchParams} query */
  replace(query) {
    clearTimeout(this.#timer);
    this.#wanted = `#${query}`;
    if (this.#recentWrites < WRITES_AT_ONCE) this.#write();
    else this.#timer = setTimeout(() => this.#write(), WRITE_PAUSE_MS);
  }

  /**
   * Starts a new entry in the history, so that Back returns to the present one.
   * @param {string} [query] by default the same, for `replace` to change
   */
  push(query) {
    clearTimeout(this.#timer);
    this.#write();
    if (query) this.#wanted = `#${query}`;
    history.pushState(null, "", this.#wanted);
  }

  #write() {
    if (location.hash === this.#wanted) return;
    this.#recentWrites++;
    setTimeout(() => this.#recentWrites--, WRITE_WINDOW_MS);
    history.replaceState(null, "", this.#wanted);
  }
}
