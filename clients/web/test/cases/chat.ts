import { script } from "../../../vscode/test/bed";
import type { Case } from "../device";
import { sessionAfter } from "../sessions";

export const chatCases: Record<string, Case> = {
  async "a conversation goes on from a phone"(device) {
    const phone = await device();
    await phone.open(await sessionAfter("hello"));
    script({ text: "Back after lunch." });
    await phone.prompt.fill("when?");
    await phone.page.getByRole("button", { name: "Send" }).tap();
    await phone.page.getByRole("log").getByText("Back after lunch.").waitFor();
  },
};
