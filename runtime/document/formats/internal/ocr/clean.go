package ocr

import (
	"image"
	"slices"
)

// clean makes a picture print on even white paper, without ruled lines, and returns it. tesseract drops whole rows of
// a table that has lines or shading.
func clean(img *image.Gray) *image.Gray {
	evenOut(img)
	eraseRules(img)
	return img
}

// invertBands inverts each area that is mostly dark and wider than a letter, so that white print in it is read too.
func invertBands(img *image.Gray) *image.Gray {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	dark := brightest(img.Pix) / 2
	long := max(width, height)
	reachX, reachY := max(30, long/30), max(5, long/250)
	// sums[y][x] counts the dark pixels above and to the left.
	stride := width + 1
	sums := make([]int32, stride*(height+1))
	for y := range height {
		var inRow int32
		for x, shade := range img.Pix[y*width:][:width] {
			if shade < dark {
				inRow++
			}
			sums[(y+1)*stride+x+1] = sums[y*stride+x+1] + inRow
		}
	}
	for y := range height {
		row := img.Pix[y*width:][:width]
		top, bottom := max(0, y-reachY), min(height, y+reachY+1)
		darkShare := func(x int) float32 {
			left, right := max(0, x-reachX), min(width, x+reachX+1)
			count := sums[bottom*stride+right] - sums[top*stride+right] - sums[bottom*stride+left] + sums[top*stride+left]
			return float32(count) / float32((right-left)*(bottom-top))
		}
		// A band is very dark somewhere, and goes on through the print in it to its last dark pixel.
		for x := 0; x < width; x++ {
			start, end, peak := x, x, float32(0)
			for ; x < width && row[start] < dark && darkShare(x) > 0.3; x++ {
				if peak = max(peak, darkShare(x)); row[x] < dark {
					end = x + 1
				}
			}
			for i := start; i < end && peak > 0.65; i++ {
				row[i] = 255 - row[i]
			}
		}
	}
	return img
}

// brightest leaves out a few pixels, such as those of a glint.
func brightest(pixels []byte) byte {
	var counts [256]int
	for _, shade := range pixels {
		counts[shade]++
	}
	shade := 255
	for seen := counts[shade]; seen < len(pixels)/500; seen += counts[shade] {
		shade--
	}
	return byte(shade)
}

// evenOut divides each pixel by the shade of the paper there, which is what remains when all strokes are closed up.
func evenOut(img *image.Gray) {
	paper, spare := slices.Clone(img.Pix), make([]byte, len(img.Pix))
	// Each round spreads the light by 13 pixels, and inverts. So the second takes back what the first added to the paper.
	for range 2 {
		for _, step := range []int{1, 3, 9, img.Stride, 3 * img.Stride, 9 * img.Stride} {
			for i := range paper {
				spare[i] = max(paper[max(i-step, 0)], paper[i], paper[min(i+step, len(paper)-1)])
			}
			paper, spare = spare, paper
		}
		for i := range paper {
			paper[i] = 255 - paper[i]
		}
	}
	const darkestPaper = 80
	for i, shade := range img.Pix {
		img.Pix[i] = byte(min(255, 255*int(shade)/max(int(paper[i]), darkestPaper)))
	}
}

// eraseRules whitens the level and upright strokes that are longer than a letter's.
func eraseRules(img *image.Gray) {
	const ink = 200
	width, height := img.Rect.Dx(), img.Rect.Dy()
	shortest := max(70, max(width, height)/25)
	before := slices.Clone(img.Pix)
	erase := func(start, count, along, across int) {
		run := 0
		for i := range count + 1 {
			if i < count && before[start+i*along] < ink {
				run++
				continue
			}
			for j := i - run; j < i && run >= shortest; j++ {
				at := start + j*along
				img.Pix[max(at-across, 0)], img.Pix[at], img.Pix[min(at+across, len(before)-1)] = 255, 255, 255
			}
			run = 0
		}
	}
	for y := range height {
		erase(y*width, width, 1, width)
	}
	for x := range width {
		erase(x, height, width, 1)
	}
}
