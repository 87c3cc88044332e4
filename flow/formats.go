package flow

// signatures holds how files of some formats start, with ? for any byte. Raw data is all but sure to start otherwise.
var signatures = []struct{ start, format string }{
	{"\x93NUMPY", "a NumPy .npy file"},
	{"PK\x03\x04?\x00", "a zip archive, such as NumPy's .npz or PyTorch's .pt"},
	{"PAR1\x15", "a Parquet file"},
	{"ARROW1", "an Arrow file"},
	{"\x89HDF\r\n\x1a\n", "an HDF5 file"},
	{"RIFF????WAVE", "a WAV file"},
	{"\x89PNG\r\n\x1a\n", "a PNG image"},
	{"SIMPLE  =", "a FITS file"},
	{"MATLAB 5.0", "a MATLAB file"},
}

// formatOf names the format that data starts like. If there is none, it reports whether more data could change that.
func formatOf(data []byte) (format string, isUndecided bool) {
	for _, s := range signatures {
		matched := 0
		for matched < min(len(data), len(s.start)) && (s.start[matched] == data[matched] || s.start[matched] == '?') {
			matched++
		}
		if matched == len(s.start) {
			return s.format, false
		}
		isUndecided = isUndecided || matched == len(data)
	}
	return "", isUndecided
}
