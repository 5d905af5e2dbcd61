// Package parts writes a message that has images, in each vendor's form. Start at WithImages.
package parts

import (
	"encoding/base64"

	"github.com/conductor/conductor/runtime/value"
)

// WithImages returns a message's content. The vendors advise putting images before the text.
func WithImages(prompt string, images [][]byte, part func(jpeg []byte) *value.Object) []value.Value {
	var content []value.Value
	for _, image := range images {
		content = append(content, part(image))
	}
	return append(content, value.NewObject("type", "text", "text", prompt))
}

// Anthropic returns an image block of the Messages API.
func Anthropic(jpeg []byte) *value.Object {
	data := base64.StdEncoding.EncodeToString(jpeg)
	source := value.NewObject("type", "base64", "media_type", "image/jpeg", "data", data)
	return value.NewObject("type", "image", "source", source)
}

// OpenAI returns an image part of a chat completion.
func OpenAI(jpeg []byte) *value.Object {
	url := "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(jpeg)
	return value.NewObject("type", "image_url", "image_url", value.NewObject("url", url))
}
