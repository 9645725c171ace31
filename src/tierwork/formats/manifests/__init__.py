"""The files with which Kaldi, Lhotse and emuR describe a whole corpus."""
