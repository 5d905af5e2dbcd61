package runtime

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"
)

const (
	// Past 20 images, Anthropic's API takes only smaller ones.
	mostImages = 20
	// The vendors scale a larger image down.
	imagePixels = 1568
)

// pageImages returns the first pages of the documents in t's input, as JPEG files.
func (c *call) pageImages(ctx context.Context, t *task) ([][]byte, error) {
	root := c
	for root.parent != nil {
		root = root.parent
	}
	var images [][]byte
	for _, d := range root.documents {
		// A step that is given a redacted text, or a passage, must not be shown the whole.
		if d.Render == nil || !holdsText(t.input, d.Text) {
			continue
		}
		for i, page := range d.Pages {
			if len(images) == mostImages {
				return images, nil
			}
			if page.Width == 0 { // such as the body of an e-mail with attachments
				continue
			}
			var file bytes.Buffer
			picture, err := d.Render(ctx, i+1, imagePixels)
			if err == nil {
				err = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 80})
			}
			if err != nil {
				return nil, fmt.Errorf("page %d could not be drawn: %w", i+1, err)
			}
			images = append(images, file.Bytes())
		}
	}
	return images, nil
}
