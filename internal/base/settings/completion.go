package settings

// Completion is for the suggestions at an editor's cursor.
type Completion struct {
	// Model is a fill-in-the-middle model, as provider/model. Without one, completion is off.
	Model string `mapstructure:"model"`
	// API is what its server speaks, where the provider does not tell that.
	API string `mapstructure:"api" oneof:"llamacpp ollama mistral"`
}
