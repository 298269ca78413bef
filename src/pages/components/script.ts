/** All the script that the pages have. They work without it. */
export const SCRIPT = `
for (const command of document.querySelectorAll('.command')) {
  const button = Object.assign(document.createElement('button'), { type: 'button', className: 'copy', textContent: 'Copy' });
  button.setAttribute('aria-live', 'polite');
  button.onclick = async () => {
    getSelection().selectAllChildren(command);
    // Only a page on HTTPS or localhost has navigator.clipboard.
    const isCopied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
    button.textContent = isCopied || document.execCommand('copy') ? 'Copied' : 'Selected';
    setTimeout(() => (button.textContent = 'Copy'), 2000);
  };
  command.previousElementSibling.append(button);
}
// Back can bring a page out of memory: with its controls as they were left, and after its reader has signed out.
addEventListener('pagehide', () => (document.body.hidden = 'signedIn' in document.body.dataset));
addEventListener('pageshow', ({ persisted }) => {
  if (document.body.hidden) location.reload();
  else if (persisted) for (const form of document.forms) form.reset();
});
`;
