// Bytes as text, as checksums and as 16-bit floats. TextDecoder and its like are not part of the language.

import { brief, refuseOpponent } from "./errors.js";
import { range } from "./numbers.js";

/** A file's bytes, from a buffer of any realm or a view of one. @type {(bytes: unknown) => Uint8Array} */
export function readBytes(bytes) {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (Object.prototype.toString.call(bytes) !== "[object ArrayBuffer]") {
    refuseOpponent(`expected the file's bytes, as an ArrayBuffer or a Uint8Array, not ${brief(bytes)}`);
  }
  return new Uint8Array(/** @type {ArrayBuffer} */ (bytes));
}

/** @type {(bytes: Uint8Array) => string} @throws {URIError} If they are not UTF-8. */
export function decodeUtf8(bytes) {
  return decodeURIComponent(Array.from(bytes, (byte) => `%${byte.toString(16).padStart(2, "0")}`).join(""));
}

/** @type {(text: string) => Uint8Array} */
export function encodeUtf8(text) {
  const wellFormed = text.replace(/[\ud800-\udfff]/gu, "\ufffd");
  const parts = encodeURIComponent(wellFormed).match(/%..|./g) ?? [];
  return Uint8Array.from(parts, (part) => (part[0] === "%" ? parseInt(part.slice(1), 16) : part.charCodeAt(0)));
}

const CRC_TABLE = range(0, 256).map((byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** Of the parts one after another, as eight hex digits. @type {(parts: Uint8Array[]) => string} */
export function crc32(parts) {
  let crc = ~0;
  for (const bytes of parts) {
    for (let n = 0; n < bytes.length; n++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[n]) & 255];
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}

/** By exponent. */
const FLOAT16_STEPS = range(0, 31).map((exponent) => 2 ** (Math.max(exponent, 1) - 25)).concat(Infinity);

/** @type {(bits: number) => number} */
export function decodeFloat16(bits) {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31 && fraction) return NaN;
  return sign * (fraction + (exponent ? 1024 : 0)) * FLOAT16_STEPS[exponent];
}

/** The bits of the nearest 16-bit float, or of two the even one. @type {(value: number) => number} */
export function encodeFloat16(value) {
  if (Number.isNaN(value)) return 0x7e00;
  const magnitude = Math.min(Math.abs(value), 2 ** 16);
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), -14);
  const steps = magnitude / 2 ** (exponent - 10);
  const rounded = steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps);
  return (value < 0 ? 0x8000 : 0) + 1024 * (exponent + 14) + rounded;
}
