import type { Attachment } from "../protocol";

// The server would scale anything larger before a model sees it.
const maxSide = 2000;
const maxBytes = 512 * 1024;
const maxFileMegabytes = 100;
const quality = 0.85;

/** Draws an image anew: upright, small enough for a mobile network, and without a camera's notes, such as the place. */
export async function imageAttachment(file: File): Promise<Attachment> {
  if (file.size > maxFileMegabytes * 1e6) throw new Error(`${file.name} is over ${maxFileMegabytes} MB.`);
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} cannot be read as an image; use a JPEG or a PNG, or name another file with @.`);
  });
  // A screenshot's text stays sharp in a PNG.
  const mimeTypes = file.type === "image/png" ? [file.type, "image/jpeg"] : ["image/jpeg"];
  try {
    for (let scale = Math.min(1, maxSide / Math.max(image.width, image.height)); ; scale *= 0.8) {
      for (const mimeType of mimeTypes) {
        const data = encode(image, scale, mimeType);
        if (data.length * 0.75 <= maxBytes) return { kind: "image", mimeType, data };
      }
    }
  } finally {
    image.close();
  }
}

/** Returns the scaled image in base64. */
function encode(image: ImageBitmap, scale: number, mimeType: string): string {
  const [width, height] = [Math.round(image.width * scale) || 1, Math.round(image.height * scale) || 1];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot scale the image.");
  pen.imageSmoothingQuality = "high";
  pen.fillStyle = "white";
  if (mimeType === "image/jpeg") pen.fillRect(0, 0, width, height); // What is transparent would turn black.
  pen.drawImage(image, 0, 0, width, height);
  return canvas.toDataURL(mimeType, quality).split(",")[1] ?? "";
}
