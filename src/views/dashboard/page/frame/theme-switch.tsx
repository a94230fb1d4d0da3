import { useLayoutEffect, useState, type ReactNode } from 'react';
import { Icon } from '../parts/icon.tsx';

const KEY = 'pawl-theme';

/** The page follows the system until the person chooses. */
export function ThemeSwitch(): ReactNode {
  const [chosen, setChosen] = useState(() => localStorage.getItem(KEY));
  useLayoutEffect(() => {
    if (chosen) document.documentElement.dataset.theme = chosen;
  }, [chosen]);

  const flip = (): void => {
    const dark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    const theme = dark ? 'light' : 'dark';
    localStorage.setItem(KEY, theme);
    setChosen(theme);
  };
  return (
    <button aria-label="Switch theme" title="Switch theme" onClick={flip}>
      <Icon name="theme" />
    </button>
  );
}
