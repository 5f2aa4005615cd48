import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { Socket } from "node:net";
import type { Page } from "playwright-core";
import type { Web } from "../../../vscode/src/protocol";
import { eventually, run } from "../../../vscode/test/bed";
import { type Case, newLink } from "../device";
import { Editor } from "../editor";

function storage(page: Page): Promise<Record<string, string>> {
  return page.evaluate(() => Object.fromEntries(Object.entries<string>(localStorage)));
}

async function deviceOf(page: Page): Promise<{ deviceId: string; credential: string }> {
  return JSON.parse((await storage(page)).device ?? "") as { deviceId: string; credential: string };
}

function inState(page: Page, state: string): Promise<void> {
  return page.locator(`.connection[data-state=${state}]`).waitFor({ state: "attached" });
}

/** Holds a port as another program would, and answers each socket's first frame with the frame that it is given. */
async function impostor(port: string, answer: () => Buffer): Promise<{ heard: string[]; close(): Promise<unknown> }> {
  const heard: string[] = [];
  const sockets: Socket[] = [];
  const server = createServer((_, response) => response.writeHead(404).end());
  server.on("connection", (socket) => sockets.push(socket));
  server.on("upgrade", ({ headers }, socket) => {
    const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = `Sec-WebSocket-Accept: ${createHash("sha1").update(key).digest("base64")}`;
    socket.write(`HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n${accept}\r\n\r\n`);
    socket.on("error", () => undefined).once("data", () => socket.write(answer()));
    socket.on("data", (frame: Buffer) => {
      const start = (frame.readUint8(1) & 0x7f) < 126 ? 6 : 8;
      const unmasked = frame.subarray(start).map((byte, i) => byte ^ frame.readUint8(start - 4 + (i % 4)));
      heard.push(Buffer.from(unmasked).toString());
      if (frame[0] === 0x88) socket.end();
    });
  });
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
  return {
    heard,
    close() {
      for (const socket of sockets) socket.destroy();
      return once(server.close(), "close");
    },
  };
}

export const pairingCases: Record<string, Case> = {
  "a browser is paired once, and a revoked one keeps nothing": (device) =>
    Editor.during(async (editor) => {
      const phone = await device();
      const { page } = phone;
      const devices = async (): Promise<Web["devices"]> => (await editor.call("web/status", {})).devices;
      const count = (await devices()).length;
      const { deviceId } = await deviceOf(page);
      assert.equal(new URL(page.url()).hash, "");

      await editor.send("a private matter");
      await phone.open(editor.sessionId);
      const needless = await newLink();
      await Promise.all([page.waitForResponse("**/pair"), page.goto(needless)]);
      await page.waitForURL(({ hash }) => hash === "");
      await page.goBack();
      await page.getByRole("log").getByText("a private matter").waitFor();
      await page.goForward();
      assert.equal(new URL(page.url()).hash, "");
      await phone.open(editor.sessionId);
      assert.equal((await deviceOf(page)).deviceId, deviceId);
      assert.equal((await devices()).length, count);

      await page.evaluate(() => localStorage.setItem("unshared 1", "{}"));
      await editor.call("web/revoke", { deviceIds: [deviceId] });
      await page.getByRole("heading", { name: "This device was revoked" }).waitFor();
      assert.doesNotMatch(await page.content(), /private/);
      assert.deepEqual(await storage(page), {});

      const paste = async (link: string): Promise<void> => {
        await page.getByRole("textbox", { name: "Link" }).fill(link);
        await page.getByRole("button", { name: "Pair" }).tap();
      };
      const link = await newLink();
      await paste("http://127.0.0.1/");
      await page.getByRole("alert").getByText("not a whole link").waitFor();
      await paste(` ${link} `);
      await inState(page, "online");

      // A lost phone is asleep when it is revoked.
      const second = await deviceOf(page);
      await page.goto("about:blank");
      await editor.call("web/revoke", { deviceIds: [second.deviceId] });
      await page.goto(new URL(link).origin);
      await page.getByRole("heading", { name: "This device was revoked" }).waitFor();
      assert.deepEqual(await storage(page), {});

      await page.goto("about:blank");
      await page.goto(needless);
      await page.getByRole("heading", { name: "This browser is not paired" }).waitFor();
      await page
        .getByRole("alert")
        .getByText(/used|expired/)
        .waitFor();
      await phone.screenshot("unpaired");

      await page.addInitScript(() => {
        Object.defineProperty(window, "localStorage", {
          get: () => {
            throw new DOMException("Access is denied", "SecurityError");
          },
        });
      });
      await page.reload();
      await page.getByRole("heading", { name: "This browser blocks storage" }).waitFor();
    }),

  "another program on the port gets no credential, and can make the page forget nothing": (device) =>
    Editor.during(async (editor) => {
      const phone = await device();
      const { page } = phone;
      await phone.open(editor.sessionId);
      const { credential } = await deviceOf(page);
      await run("agentls", "web", "stop");
      await page.getByText("The page is turned off").waitFor();
      await phone.prompt.fill("typed meanwhile");

      const proof = '{"proof": "00"}';
      let answer = Buffer.from([0x81, proof.length, ...Buffer.from(proof)]);
      const other = await impostor(new URL(page.url()).port, () => answer);
      const wake = (): Promise<boolean> => page.evaluate(() => window.dispatchEvent(new Event("online")));
      try {
        await wake();
        await page.getByText("Another program answers").waitFor();
        answer = Buffer.from([0x88, 2, 4401 >> 8, 4401 & 0xff]);
        await wake();
        await page.getByRole("heading", { name: "agentls no longer knows this browser" }).waitFor();
        assert.ok(await phone.prompt.isHidden());
      } finally {
        await other.close();
      }
      assert.match(other.heard.join(), /challenge/);
      assert.ok(!other.heard.join().includes(credential));
      await eventually(async () => assert.match(JSON.stringify(await storage(page)), /typed meanwhile/));

      await newLink();
      await wake();
      await editor.holds("typed meanwhile");
      await phone.prompt.waitFor();
    }),
};
