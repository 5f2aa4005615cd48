// The connection's timers, with a socket that the test answers.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { Connection } from "../src/connection";

function line(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const endings: string[] = [];
  const socket = { send: t.mock.fn(), close: t.mock.fn() } as unknown as WebSocket;
  const connection = new Connection(
    socket,
    () => 3000,
    () => undefined,
    (ending) => endings.push(ending),
  );
  const answer = (data: string): void => void socket.onmessage?.({ data } as MessageEvent);
  const wait = (seconds: number): void => {
    for (let i = 0; i < seconds; i++) t.mock.timers.tick(1000);
  };
  return { connection, endings, answer, wait };
}

test("a large answer may take long on a socket that lives", async (t) => {
  const { connection, endings, answer, wait } = line(t);
  const opened = connection.request("session/open", {});
  answer("");
  wait(60);
  assert.deepEqual(endings, []);
  answer('{"id": 1, "result": "snapshot"}');
  assert.equal(await opened, "snapshot");
});

test("a dead socket is found in seconds, whatever was asked", async (t) => {
  for (const method of ["session/open", "chat/send"]) {
    await t.test(method, async (t) => {
      const { connection, endings, wait } = line(t);
      const asked = connection.request(method, {});
      wait(7);
      assert.deepEqual(endings, ["offline"]);
      await assert.rejects(asked);
    });
  }
});
