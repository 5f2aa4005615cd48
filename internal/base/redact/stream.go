package redact

// EndsInLink tells whether a streamed text, with its next piece, stops partway through a link's secret.
func EndsInLink(soFar, piece string) bool {
	text := seam(soFar, piece)
	start := len(text)
	for start > 0 && isBase32(text[start-1]) {
		start--
	}
	_, name := prefixAtEnd(text[:start])
	return name != "" && len(text)-start < secretLength
}

// Piece masks links in the next piece of a streamed text. What has been shown cannot be taken back, so the mask may
// follow the start of a link's prefix.
func Piece(soFar, piece string) string {
	text := seam(soFar, piece)
	masked, same := Links(text), 0
	for same < min(len(text)-len(piece), len(masked)) && masked[same] == text[same] {
		same++
	}
	return masked[same:]
}

// seam returns a piece after as much of the earlier text as its link could start in.
func seam(soFar, piece string) string {
	return soFar[max(0, len(soFar)-len(devicePrefix)-secretLength):] + piece
}
