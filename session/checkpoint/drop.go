package checkpoint

// Drop removes the copies of the files in and around a folder, which hold their earlier contents too.
// Those that a running command needs go when it ends.
func (k *Keeper) Drop(folder string) {
	for _, root := range k.roots() {
		if !overlap(root, folder) {
			continue
		}
		release := k.waitForClaim(root)
		f := k.folderState(root)
		f.unwanted = true
		k.dropIfUnwanted(f, root)
		release()
	}
}

func (k *Keeper) dropIfUnwanted(f *folderState, root string) {
	if f.unwanted && len(k.spansOn(root)) == 0 {
		f.drop()
	}
}
