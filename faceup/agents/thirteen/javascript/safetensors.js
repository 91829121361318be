// Reading a safetensors file: the header's length, the header as JSON, and the tensors.

import { decodeFloat16, decodeUtf8 } from "./bytes.js";
import { brief, isObject, refuseOpponent } from "./errors.js";
import { product } from "./numbers.js";
import { EXPORTED_MODEL } from "./settings.js";

/** @typedef {{shape: number[], values: Float32Array, bytes: Uint8Array}} Tensor */

const LENGTH_BYTES = 8;
const MAX_HEADER_BYTES = 2 ** 20;
const ZIP_SIGNATURE = 0x504b0304;
const BYTES_OF_DTYPE = new Map([["F16", 2], ["F32", 4]]);

/** @type {(bytes: Uint8Array) => DataView} */
const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/**
 * Its metadata, each tensor's entry in the header, and the bytes that those describe.
 * @type {(bytes: Uint8Array) => {metadata: any, entries: Record<string, any>, data: Uint8Array}}
 */
export function splitSafetensors(bytes) {
  if (bytes.length <= LENGTH_BYTES) refuseOpponent("it is empty or truncated; copy it again");
  if (viewOf(bytes).getUint32(0) === ZIP_SIGNATURE) {
    refuseOpponent("it is a zip; convert your model with faceup.training.save_opponent");
  }
  const headerLength = Number(viewOf(bytes).getBigUint64(0, true));
  if (headerLength > MAX_HEADER_BYTES || bytes[LENGTH_BYTES] !== "{".charCodeAt(0)) {
    const cure = EXPORTED_MODEL
      ? "load an opponent.onnx with loadOnnxOpponent"
      : "check that its address leads to an opponent.safetensors";
    refuseOpponent(`it is not a safetensors file; ${cure}`);
  }
  const dataStart = LENGTH_BYTES + headerLength;
  if (dataStart > bytes.length) refuseOpponent("it is truncated; copy it again");
  const header = parseHeader(bytes.subarray(LENGTH_BYTES, dataStart));
  if (!isObject(header)) refuseOpponent("its header is damaged; copy it again");
  const { __metadata__: metadata, ...entries } = header;
  return { metadata, entries, data: bytes.subarray(dataStart) };
}

/** @type {(bytes: Uint8Array) => unknown} */
function parseHeader(bytes) {
  try {
    return JSON.parse(decodeUtf8(bytes));
  } catch {
    return undefined;
  }
}

/** @type {() => never} */
const refuseTensors = () => refuseOpponent("its tensors are truncated or damaged; copy it again");

/** @type {(list: any) => boolean} */
const isListOfCounts = (list) => Array.isArray(list) && list.every((count) => Number.isInteger(count) && count >= 0);

/**
 * They must lie one after another, and fill the data.
 * @type {(entries: Record<string, any>, data: Uint8Array) => Map<string, Tensor>}
 */
export function readTensors(entries, data) {
  for (const entry of Object.values(entries)) {
    if (!isListOfCounts(entry?.shape) || !isListOfCounts(entry.data_offsets)) refuseTensors();
  }
  const inFileOrder = Object.entries(entries).sort(([, a], [, b]) => a.data_offsets[0] - b.data_offsets[0]);
  const tensors = new Map();
  let end = 0;
  for (const [name, { dtype, shape, data_offsets: [from, to] }] of inFileOrder) {
    const width = BYTES_OF_DTYPE.get(dtype) ?? refuseTensors();
    if (from !== end || to !== from + width * product(shape) || to > data.length) refuseTensors();
    const bytes = data.subarray(from, to);
    tensors.set(name, { shape, values: readFloats(name, bytes, width), bytes });
    end = to;
  }
  if (end !== data.length) refuseTensors();
  return tensors;
}

/** @type {(name: string, bytes: Uint8Array, width: number) => Float32Array} */
function readFloats(name, bytes, width) {
  const view = viewOf(bytes);
  const values = new Float32Array(bytes.length / width);
  for (let n = 0; n < values.length; n++) {
    values[n] = width === 2 ? decodeFloat16(view.getUint16(2 * n, true)) : view.getFloat32(4 * n, true);
    if (!Number.isFinite(values[n])) refuseOpponent(`tensor ${brief(name)} is damaged: expected finite floats`);
  }
  return values;
}
