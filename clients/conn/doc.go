// Package conn is the Go clients' connection to the server: it starts the server,
// keeps calls and events in order, reconnects, and publishes drafts and reviews.
//
// A client with a screen has one loop, which nothing here blocks:
//
//	c, err := conn.Start(options)
//	defer c.Close()
//	composer := c.Composer()
//	c.Open(conn.Target{Latest: true}, onError)
//	for {
//		select {
//		case key := <-keys:
//			composer.Edit(draft) // or composer.Submit, composer.Flush, conn.Go
//		case event := <-c.Events():
//			switch event := event.(type) {
//			case conn.Attached:
//				waiting := composer.HandOver() // to Submit again
//				snapshot, composer = event.Snapshot, event.Composer
//			case conn.Updated:
//				snapshot.Reduce(event.Update)
//				if draft, ok := composer.Receive(event.Update); ok {
//					show(draft)
//				}
//				prepend(composer.Returned())
//			case conn.Callback:
//				event() // and then show what composer.CatchUp has
//			}
//		}
//	}
//
// Every error is a [problem.Problem]. Text in events and errors is as the server
// sent it: pass it through agentls/internal/base/safetext before it reaches a terminal.
package conn
