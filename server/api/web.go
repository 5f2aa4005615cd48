package api

// The methods behind the web page. Only the person's own clients may call them: no agent, and no browser.
const (
	// WebLink turns the page on if it is off, and makes a link. Show it where no transcript, log or model has it.
	WebLink Request[struct{}, Link] = "web/link"
	// WebStatus tells whether the page is on, and lists the devices.
	WebStatus Request[struct{}, Web] = "web/status"
	// WebStop turns the page off and voids the open links. The devices stay.
	WebStop Request[struct{}, Null] = "web/stop"
	// WebRevoke deletes the credentials of devices, and closes their connections.
	WebRevoke Request[RevokeParams, Null] = "web/revoke"
)

// Link lets one browser in, once.
type Link struct {
	// URL has the secret in its fragment.
	URL string `json:"url"`
	// QR is the URL as a QR code with its margin, in lines of block characters. Draw it black on white.
	QR []string `json:"qr"`
	// ExpiresAt is in milliseconds since 1970.
	ExpiresAt int64 `json:"expiresAt"`
	// Remarks are sentences for the person, such as whose environment the page's turns use.
	Remarks []string `json:"remarks"`
}

// Web is the state of the page.
type Web struct {
	// URL is where the page is. It is absent while the page is off.
	URL     string   `json:"url,omitzero"`
	Devices []Device `json:"devices"`
}

// Device is a browser that has used a link.
type Device struct {
	ID string `json:"id"`
	// Name tells its browser and system, such as "Chrome on Android".
	Name string `json:"name"`
	// AddedAt and SeenAt are in milliseconds since 1970.
	AddedAt   int64 `json:"addedAt"`
	SeenAt    int64 `json:"seenAt"`
	Connected bool  `json:"connected,omitzero"`
}

// RevokeParams are the params of web/revoke.
type RevokeParams struct {
	DeviceIDs []string `json:"deviceIds"`
}
