/**
 * Makes a node that is shown look like a fresh one, and keeps what it can of it. A button or a link that left the
 * page between a press and its release would get no click, and a selection would end.
 */
export function patch(shown: ChildNode, fresh: ChildNode): void {
  // A button never changes, but for the mark that it gives itself when pressed.
  if (shown.isEqualNode(fresh) || (shown.nodeName === "BUTTON" && fresh.nodeName === "BUTTON")) return;
  if (shown instanceof Text && fresh instanceof Text && fresh.data.startsWith(shown.data)) {
    shown.appendData(fresh.data.slice(shown.length));
  } else if (shown.nodeName !== "A" && shown.cloneNode().isEqualNode(fresh.cloneNode())) {
    patchChildren(shown, fresh);
  } else {
    shown.replaceWith(fresh);
  }
}

function patchChildren(shown: Node, fresh: Node): void {
  const [present, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  for (const surplus of present.slice(wanted.length)) surplus.remove();
  for (const [i, child] of wanted.entries()) {
    const old = present[i];
    if (old) patch(old, child);
    else shown.appendChild(child);
  }
}
