/** A short link can inflate a thousandfold, so unpacking stops here. */
const MAX_CODE_BYTES = 1 << 20;

/** @param {Uint8Array} bytes */
export function base64Url(bytes) {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Code as it stands in a link: UTF-8, deflated, in base64url.
 *
 * @param {string} code
 */
export async function pack(code) {
  const deflated = new Blob([code]).stream().pipeThrough(new CompressionStream("deflate"));
  return base64Url(new Uint8Array(await new Response(deflated).arrayBuffer()));
}

/**
 * Rejects a link that is cut short, altered or too large.
 *
 * @param {string} packed
 */
export async function unpack(packed) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const bounded = new TransformStream({
    transform(/** @type {Uint8Array} */ chunk, controller) {
      size += chunk.length;
      if (size > MAX_CODE_BYTES) throw new RangeError("too large");
      controller.enqueue(chunk);
    },
  });
  const inflated = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .pipeThrough(bounded);
  return new Response(inflated).text();
}
