// How the stand-in says no.

/** `code` is one of the server's. */
export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}
