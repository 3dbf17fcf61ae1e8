package demoapps

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"

	"golang.org/x/image/vector"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

func addStudio(a *Apps) error {
	handler := app.New(a.secrets("studio"))
	app.Handle(handler, "make_stickers", makeStickers)
	return a.add("studio", handler)
}

const stickerPixels = 512

type stickerBrief struct {
	Prompt string `json:"prompt"`
	Count  int    `json:"count"`
}

func makeStickers(_ context.Context, _ *app.Call, brief stickerBrief) (any, error) {
	var content []any
	for i := range cmp.Or(brief.Count, 3) {
		var file bytes.Buffer
		if err := png.Encode(&file, drawSticker(int(crc32.ChecksumIEEE([]byte(brief.Prompt))%30)+i)); err != nil {
			return nil, err
		}
		content = append(content, map[string]any{
			"type": "image", "name": fmt.Sprintf("sticker-%d.png", i+1), "mimeType": "image/png", "data": file.Bytes(),
		})
	}
	return map[string]any{"content": content}, nil
}

// drawSticker draws a smiling shape with a white rim. Lengths are in sticker widths.
func drawSticker(design int) image.Image {
	fills := []color.NRGBA{{255, 196, 46, 255}, {255, 122, 138, 255}, {84, 203, 160, 255}, {104, 172, 255, 255}, {255, 149, 72, 255}, {184, 143, 255, 255}}
	lobes := []float64{5, 8, 4, 12, 6}[design%5]
	ink, cheek := color.NRGBA{45, 35, 55, 255}, color.NRGBA{255, 255, 255, 110}

	sheet := image.NewRGBA(image.Rect(0, 0, stickerPixels, stickerPixels))
	blot := func(fill color.Color, x, y, turn float64, radius func(angle float64) float64) {
		const steps = 240
		outline := vector.NewRasterizer(stickerPixels, stickerPixels)
		for step := range steps + 1 {
			angle, to := turn*float64(step)/steps, outline.LineTo
			if step == 0 {
				to = outline.MoveTo
			}
			to(float32((x+radius(angle)*math.Cos(angle))*stickerPixels), float32((y+radius(angle)*math.Sin(angle))*stickerPixels))
		}
		outline.ClosePath()
		outline.Draw(sheet, sheet.Rect, image.NewUniform(fill), image.Point{})
	}
	round := func(radius float64) func(float64) float64 { return func(float64) float64 { return radius } }
	lobed := func(radius float64) func(float64) float64 {
		return func(angle float64) float64 { return radius + 0.26/lobes*math.Cos(lobes*(angle+math.Pi/2)) }
	}
	const whole = 2 * math.Pi
	blot(color.NRGBA{A: 36}, 0.5, 0.508, whole, lobed(0.418))
	blot(color.White, 0.5, 0.5, whole, lobed(0.41))
	blot(fills[design%len(fills)], 0.5, 0.5, whole, lobed(0.365))
	for _, side := range []float64{-1, 1} {
		blot(cheek, 0.5+side*0.18, 0.54, whole, round(0.042))
		blot(ink, 0.5+side*0.11, 0.45, whole, round(0.034))
		blot(color.White, 0.51+side*0.11, 0.438, whole, round(0.011))
	}
	blot(ink, 0.5, 0.54, whole/2, round(0.08))
	return sheet
}
