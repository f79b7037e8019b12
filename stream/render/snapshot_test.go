package render

import (
	"image"
	"image/draw"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACropIsRoundTheBoxesAndWithinThePicture(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 800, 600))
	draw.Draw(picture, image.Rect(760, 560, 800, 600), image.White, image.Point{}, draw.Src)
	crop := closeCrop(Shot{
		Picture: PictureOf(picture), Space: image.Pt(80, 60), Boxes: []image.Rectangle{image.Rect(76, 56, 80, 60)},
	})
	require.Equal(t, image.Pt(200, 150), crop.Picture.Size)
	shown := crop.Picture.Image()
	require.Equal(t, []uint8{0, 255}, []uint8{shown.RGBAAt(159, 149).G, shown.RGBAAt(160, 110).G})
}
