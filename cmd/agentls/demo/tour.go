package demo

import (
	"strings"
	"time"

	"agentls/internal/dev/scripted"
)

const nextSteps = `## Things to try

| Type | To |
| --- | --- |
| ` + "`/`" + ` | see the commands |
| ` + "`@`" + ` | mention a file |
| ` + "`!cat price.sh`" + ` | run a command yourself |
| **ctrl+o** | read and search the whole transcript |
| **ctrl+d** | quit |

For real work, run this in a project of yours. It offers the models that it finds:

` + "```sh\nagentls \"explain this project\"\n```\n"

func tour(request scripted.Request) scripted.Reply {
	reply := nextReply(request)
	reply.Chunk = 6
	reply.Pace = 15 * time.Millisecond
	return reply
}

func nextReply(request scripted.Request) scripted.Reply {
	prompt, step := request.Prompt()
	if !strings.Contains(prompt, Prompt) {
		return scripted.Say("I am only a script, so I cannot answer that.\n\n" + nextSteps)
	}
	switch step {
	case 0:
		return scripted.Reply{
			Reasoning: "Start with the test, then the code that it calls.",
			Text:      "I'll read the test and the code behind it.",
			Calls: []scripted.Call{
				scripted.NewCall("read", scripted.Args{"path": "test.sh"}),
				scripted.NewCall("read", scripted.Args{"path": "price.sh"}),
			},
		}
	case 1:
		reply := scripted.Use("edit", scripted.Args{"path": "price.sh", "old": "price + count", "new": "price * count"})
		reply.Text = "`total` **adds** the count to the price, where it should multiply. " +
			"An edit waits for your approval, and you can go on typing meanwhile."
		return reply
	case 2:
		reply := scripted.Use("shell", scripted.Args{"command": "sh test.sh"})
		reply.Text = "Now the test. Commands ask first, too."
		return reply
	}
	if strings.Contains(request.Last().Text, "PASS") {
		return scripted.Say("The test passes: four items at 250 cents now cost 1499 with shipping.\n\n" + nextSteps)
	}
	return scripted.Say("The test has not passed: nothing happens here without your consent. " +
		"Press **↑** and **enter** to go again.\n\n" + nextSteps)
}
