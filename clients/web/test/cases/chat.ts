import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { eventually, lastHeard, script, scriptFor, use, write } from "../../../vscode/test/bed";
import { type Case, desktop } from "../device";
import { Editor } from "../editor";

/** Returns a camera's JPEG of 12 million pixels. It is stored on its side, with a red half that belongs at the top. */
async function photo(page: Page): Promise<Buffer> {
  const url = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 4000, height: 3000 });
    const pen = canvas.getContext("2d");
    if (pen) pen.fillStyle = "red";
    pen?.fillRect(0, 0, 2000, 3000);
    return canvas.toDataURL("image/jpeg");
  });
  const jpeg = Buffer.from(url.split(",")[1] ?? "", "base64");
  const turned = Buffer.from("4d4d002a00000008000101120003000000010006000000000000", "hex");
  const exif = Buffer.concat([Buffer.from("Exif\0\0"), turned, Buffer.from("GPS 52.52N")]);
  const segment = Buffer.from([0xff, 0xe1, 0, exif.length + 2, ...exif]);
  return Buffer.concat([jpeg.subarray(0, 2), segment, jpeg.subarray(2), Buffer.alloc(6e6)]);
}

export const chatCases: Record<string, Case> = {
  "a conversation goes on from a phone": (device) =>
    Editor.during(async (editor) => {
      const phone = await device();
      const { page, prompt } = phone;
      const tap = (name: string): Promise<void> => page.getByRole("button", { name, exact: true }).tap();
      const typing = (): Promise<number> => page.locator("textarea:focus").count();
      write("notes/lunch.md", "soup");
      await phone.open(editor.sessionId);
      assert.equal(await typing(), 0);

      script({ text: "and on ".repeat(10_000), chunk: 7, pace: 50e6 });
      await prompt.pressSequentially("plan\n@lun");
      await page.getByRole("option", { name: "lunch.md" }).tap();
      await phone.holds("plan\n@notes/lunch.md ");
      await tap("Send");
      await page.getByRole("log").getByText("and on").waitFor();
      await page.getByRole("heading", { name: /^plan.*work$/ }).waitFor();
      assert.equal(await typing(), 0);

      await prompt.fill("later");
      await tap("Queue");
      await prompt.fill("now");
      await phone.screenshot("running");
      await tap("Steer");
      await eventually(async () => {
        assert.deepEqual(await page.locator(".queued").allTextContents(), ["Queuedlater", "Steeringnow"]);
      });
      await page.getByRole("button", { name: "Take Back" }).last().tap();
      await phone.holds("now");
      await tap("Stop");
      await phone.holds("later\n\nnow");
      script({ text: "Back after lunch." });
      await tap("Retry");
      await page.getByRole("log").getByText("Back after lunch.").waitFor();
      assert.equal(await typing(), 0);

      await editor.call("session/delete", {});
      await page.getByText("this session was deleted").waitFor();
      await prompt.fill("too late");
      await page.reload();
      await page.locator(".obstacle").getByText("too late").waitFor();
      await phone.screenshot("deleted");
    }),

  "a photo arrives small, upright and without its place": (device) =>
    Editor.during(async (editor) => {
      const phone = await device();
      const { page } = phone;
      await phone.open(editor.sessionId);
      const chooser = page.waitForEvent("filechooser");
      await page.getByRole("button", { name: "Attach a Photo" }).tap();
      await (
        await chooser
      ).setFiles([
        { name: "broken.heic", mimeType: "image/heic", buffer: Buffer.from("no image") },
        { name: "IMG_1.jpg", mimeType: "image/jpeg", buffer: await photo(page) },
      ]);
      await page.getByText("broken.heic cannot be read as an image").waitFor();
      const seen = await page.locator(".chip img").evaluate(async (image: HTMLImageElement) => {
        await image.decode();
        const pen = new OffscreenCanvas(2, 2).getContext("2d");
        pen?.drawImage(image, 0, 0, 2, 2);
        const red = (y: number): boolean => (pen?.getImageData(1, y, 1, 1).data[0] ?? 0) > 200;
        return { width: image.naturalWidth, height: image.naturalHeight, top: red(0), bottom: red(1) };
      });
      assert.deepEqual(seen, { width: 1500, height: 2000, top: true, bottom: false });
      await eventually(async () => assert.equal((await editor.state()).draft.attachments.length, 1));
      const sent = Buffer.from((await editor.state()).draft.attachments[0]?.data ?? "", "base64");
      assert.ok(sent.length < 512 * 1024 && !sent.includes("GPS"));

      // The keys at the desk do not bring the photo again.
      const frames: string[] = [];
      page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(String(payload))));
      await page.reload();
      await page.locator(".chip img").waitFor();
      await editor.call("draft/update", { draftSeq: 1, text: "at the desk", keepAttachments: true });
      await phone.holds("at the desk");
      await eventually(() => assert.match(frames.find((frame) => frame.includes("at the desk")) ?? "", /^.{1,1000}$/));

      await page.locator("main:visible").evaluate(async (main) => {
        const canvas = new OffscreenCanvas(8, 8);
        canvas.getContext("2d");
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([await canvas.convertToBlob()], "shot.png", { type: "image/png" }));
        main.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      });
      await page.locator(".chip img").nth(1).waitFor();
      await phone.screenshot("photos");
      await phone.send("what are these?");
      await eventually(() => assert.equal(lastHeard().Images, 2));
    }),

  "text from models, tools, files and titles stays text": (device) =>
    Editor.during(async (editor) => {
      const laptop = await device({ ...desktop, permissions: ["clipboard-read", "clipboard-write"] });
      const { page } = laptop;
      const requested: string[] = [];
      page.context().on("request", (request) => requested.push(request.url()));
      const html = `<img src="https://evil.invalid/a" onerror="document.body.dataset.owned = 1">`;
      const markdown = [
        `<script>document.body.dataset.owned = 1</script> ${html} <iframe src="https://evil.invalid"></iframe>`,
        "![leak](https://evil.invalid/b) [script](javascript:alert(1)) [data](data:text/html,x) [web](https://a.invalid)",
        `\`\`\`html\n${html}\n\`\`\``,
      ];
      write("<b>.html", html);
      scriptFor("evil", use("read", { path: "<b>.html" }), { text: markdown.join("\n\n") });
      await laptop.open(editor.sessionId);
      await page.locator("textarea:focus").fill(html);
      await page.keyboard.press("Enter");
      await page.locator(".assistant[data-status=done]").getByText("<script>").waitFor();
      await page.locator(".tool summary .codicon").first().click();
      await page.locator(".tool .output").getByText("onerror").waitFor();
      await page.getByRole("heading", { name: "<img src=" }).waitFor();
      await laptop.screenshot("desktop");

      assert.equal(await page.locator("body[data-owned], body :is(script, img, iframe, b, [onerror])").count(), 0);
      for (const link of await page.locator(".assistant a").all())
        assert.match((await link.getAttribute("title")) ?? "", /^https:/);
      assert.deepEqual(
        requested.filter((url) => new URL(url).origin !== new URL(page.url()).origin),
        [],
      );

      assert.equal(await page.getByRole("button", { name: "Insert at Cursor" }).count(), 0);
      await page.getByRole("button", { name: "Copy" }).click();
      await page.getByRole("button", { name: "Copied" }).waitFor();
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), html);
      await page.context().route("https://a.invalid/", (route) => route.fulfill({ body: "elsewhere" }));
      const opening = page.context().waitForEvent("page");
      await page.getByRole("link", { name: "web", exact: true }).click();
      const opened = await opening;
      await opened.getByText("elsewhere").waitFor();
      assert.deepEqual(await opened.evaluate(() => [window.opener as unknown, document.referrer]), [null, ""]);
    }),
};
