import './theme.css';
import './base.css';
import './parts/parts.css';
import { createRoot } from 'react-dom/client';
import { App } from './frame/app.tsx';

history.scrollRestoration = 'manual';
createRoot(document.getElementById('root')!).render(<App />);
