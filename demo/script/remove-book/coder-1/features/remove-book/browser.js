for (const form of document.querySelectorAll('form[data-confirm]')) {
  form.addEventListener('submit', () => confirm(form.dataset.confirm));
}
