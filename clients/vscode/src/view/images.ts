import type { Attachment } from "../protocol";

const mimeTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const maxMegabytes = 5;

export async function imageAttachment(file: File): Promise<Attachment> {
  if (!mimeTypes.includes(file.type))
    throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image; attach it with @ or the + button.`);
  if (file.size > maxMegabytes * 1e6) throw new Error(`${file.name} is over ${maxMegabytes} MB; scale it down.`);
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  return { kind: "image", mimeType: file.type, data: (reader.result as string).split(",")[1] };
}
