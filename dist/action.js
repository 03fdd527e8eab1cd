import './chunks/action.32SECIEF.cjs';
