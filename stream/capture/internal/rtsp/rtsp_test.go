package rtsp

import (
	"testing"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/stretchr/testify/require"
)

func offerOf(formats ...format.Format) *description.Session {
	offer := new(description.Session)
	for _, f := range formats {
		offer.Medias = append(offer.Medias, &description.Media{Formats: []format.Format{f}})
	}
	return offer
}

func TestTheVideoTrackIsFoundBehindAnother(t *testing.T) {
	for codec, video := range map[string]format.Format{
		"h264": &format.H264{PacketizationMode: 1}, "hevc": new(format.H265), "mjpeg": new(format.MJPEG),
	} {
		offer := offerOf(new(format.G711), video)
		found, err := findTrack(offer)
		require.NoError(t, err)
		require.Equal(t, codec, found.codec)
		require.Same(t, offer.Medias[1], found.media)
	}
	_, err := findTrack(offerOf(new(format.VP8)))
	require.ErrorContains(t, err, "is not H.264, H.265 or MJPEG")
}

func TestAMistypedURLIsNotEchoed(t *testing.T) {
	_, err := Play("rtsp://admin:s3cret@camera.invalid:port/stream", "tcp", nil)
	require.EqualError(t, err, "not a valid URL")
}
