package settings

import "fmt"

// Web is for the page. Only the person's own file and variables can set it.
type Web struct {
	// Listen is an address and a port, or "" for loopback and a port that is kept.
	Listen string `mapstructure:"listen"`
	// URL is the address under which browsers reach the page, if that is not Listen.
	URL string `mapstructure:"url" check:"url"`
	// Certificate and Key are PEM files for TLS.
	Certificate string `mapstructure:"certificate" check:"folder"`
	Key         string `mapstructure:"key" check:"folder"`
}

// reportWeb tells of a [web] table in a folder's file, which layers leaves out.
func (folder *Folder) reportWeb(f file) {
	if raw, _ := f.decode(); len(entriesAt(raw, "web")) > 0 { // Load reports the error.
		folder.skip([]error{fmt.Errorf("[web] in %s, since no project has a say in who reaches your sessions; "+
			"move it to your own settings", f.placeOf([]string{"web"}))})
	}
}
