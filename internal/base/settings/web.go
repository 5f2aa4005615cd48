package settings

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
